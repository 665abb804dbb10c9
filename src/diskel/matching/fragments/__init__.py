"""Partial matching: how well some stretches of one outline fit another, with the rest set aside.

Short fragments suggest where a whole shape may lie under the query (`seeds`), each placement is improved and rated
(`_placing`), and the best are aligned point by point, with gaps (`_gapped`).
"""
