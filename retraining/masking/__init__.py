"""A project's masking page: `recall` measures the masker, and `views` shows that beside the word lists."""
