"""The compiler turns an analysed model into Python functions.

Their source holds generated names only, never a model's text.
"""
