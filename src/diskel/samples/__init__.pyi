from .collection import postures as postures
from .collection import sample_figures as sample_figures
from .collection import write_samples as write_samples
from .figures import KINDS as KINDS
from .figures import Figure as Figure
from .figures import figure as figure
from .figures import joint_ranges as joint_ranges
from .figures import random_figure as random_figure
