"""``diskel warm-up``."""

import diskel


def warm_up(*, hands: bool = False, puppet: bool = False) -> None:
    """Compile now what would be compiled on first use.

    Parameters
    ----------
    hands
        Do so for hand pose too, and build the hand database.
    puppet
        Do so for the puppet too.
    """
    diskel.warm_up(hands=hands, puppet=puppet)
