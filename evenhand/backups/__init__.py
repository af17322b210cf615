"""A whole workspace as one ZIP file: a manifest, each table as JSON Lines, and the stored files."""
