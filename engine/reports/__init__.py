"""Reports for outside readers. Evidence becomes one list of blocks, and that becomes HTML or PDF."""
