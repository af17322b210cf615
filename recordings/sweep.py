from recordings import files
from recordings.actions import assessing, measuring, receiving


def sweep() -> None:
    receiving.sweep()
    assessing.sweep()
    measuring.sweep()
    files.delete_doomed()
