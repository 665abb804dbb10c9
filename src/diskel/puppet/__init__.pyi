from .eigenimages import Eigenimages as Eigenimages
