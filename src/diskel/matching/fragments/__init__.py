"""Partial matching: how well some stretches of one outline fit another, with the rest set aside.

Short fragments suggest where a whole shape may lie under the query (`seeds`), each placement is improved and rated
(`_placing`), and the best are aligned point by point, with gaps (`_gapped`). `targets` does all that for many shapes,
and `pair` for `match`. The shapes that are laid under a query are its targets.
"""
