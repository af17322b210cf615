from catalog.models.datasets import Dataset, Row
from catalog.models.items import Item, Purpose
from catalog.models.questions import Guideline, Question
from catalog.models.versions import Connection, GoldScore, ModelVersion, Release, ScoreFile, SignOff
from catalog.models.words import MaskerCheck, WordList

__all__ = [
    "Connection",
    "Dataset",
    "GoldScore",
    "Guideline",
    "Item",
    "MaskerCheck",
    "ModelVersion",
    "Purpose",
    "Question",
    "Release",
    "Row",
    "ScoreFile",
    "SignOff",
    "WordList",
]
