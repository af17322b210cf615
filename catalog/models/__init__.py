from catalog.models.datasets import Comparison, Dataset, Row
from catalog.models.groups import Grouping
from catalog.models.items import Item, Purpose
from catalog.models.questions import Guideline, Question
from catalog.models.recordings import Extraction, Recording
from catalog.models.versions import Connection, GoldScore, ModelVersion, Release, ScoreFile, SignOff
from catalog.models.words import MaskerCheck, WordList

__all__ = [
    "Comparison",
    "Connection",
    "Dataset",
    "Extraction",
    "GoldScore",
    "Grouping",
    "Guideline",
    "Item",
    "MaskerCheck",
    "ModelVersion",
    "Purpose",
    "Question",
    "Recording",
    "Release",
    "Row",
    "ScoreFile",
    "SignOff",
    "WordList",
]
