"""Bias audits: does a model's answer depend on who a sentence is about?"""
