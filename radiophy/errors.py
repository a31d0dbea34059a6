"""The errors that users see. Each message names the value, the limit and a way out."""


class RadioError(Exception):
    """Something broke that the user can act on."""


class InputError(RadioError, ValueError):
    """A file or an argument cannot be read."""


class UnknownSampleRate(InputError):
    """A capture does not say at which rate it was taken."""


class UnknownSampleType(InputError):
    """A capture does not say how its samples are stored."""


class Refusal(RadioError, ValueError):
    """What was asked is forbidden, impossible or unclear."""


class Question(Refusal):
    """The request can be read in more than one way, or a part of it cannot be read."""
