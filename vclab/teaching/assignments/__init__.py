"""The graded assignments: their checks, their speech, their two versions, and marking."""

lazy from vclab.teaching.assignments import toys
lazy from vclab.teaching.assignments.checks import expect
lazy from vclab.teaching.assignments.comparing import RENDERING, expect_close, small_corpus

__all__ = ["RENDERING", "expect", "expect_close", "small_corpus", "toys"]
