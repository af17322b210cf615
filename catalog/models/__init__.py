from catalog.models.datasets import Dataset, Row
from catalog.models.items import Item, Purpose
from catalog.models.questions import Guideline, Question
from catalog.models.versions import GoldScore, ModelVersion, Release, SignOff

__all__ = [
    "Dataset",
    "GoldScore",
    "Guideline",
    "Item",
    "ModelVersion",
    "Purpose",
    "Question",
    "Release",
    "Row",
    "SignOff",
]
