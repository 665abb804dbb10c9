"""Points that a user marked on some examples, found again on other shapes."""
