"""Every public name says what it returns, and has an example. The doctests run the examples."""

import inspect

import pytest

import diskel

PACKAGES = [diskel, *(member for name in diskel.__all__ if inspect.ismodule(member := getattr(diskel, name)))]
PUBLIC = {
    f"{member.__module__}.{name}": member
    for package in PACKAGES
    for name in getattr(package, "__all__", ())
    if inspect.isfunction(member := getattr(package, name)) or inspect.isclass(member)
}


def lacks_returns(function):
    gives = inspect.signature(function).return_annotation not in (None, "None")
    return gives and not any(f"{section}\n---" in (inspect.getdoc(function) or "") for section in ("Returns", "Yields"))


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_has_an_example_and_says_what_it_returns(name):
    member = PUBLIC[name]
    assert ">>>" in inspect.getdoc(member)
    if inspect.isfunction(member):
        assert not lacks_returns(member)
    else:
        methods = {name: getattr(member, name) for name in vars(member) if not name.startswith("_")}
        routines = {name: one for name, one in methods.items() if inspect.isfunction(one) or inspect.ismethod(one)}
        own = {name: one for name, one in routines.items() if one.__module__.startswith("diskel")}
        assert [name for name, one in own.items() if lacks_returns(one)] == []
