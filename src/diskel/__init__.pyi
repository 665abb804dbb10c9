from .errors import DiskelError as DiskelError
from .shape import Shape as Shape
from .shape import read_shape as read_shape
