from .errors import DiskelError as DiskelError
