"""Recordings as items: uploading, playing and measuring them, and a live model's feedback on a new one."""
