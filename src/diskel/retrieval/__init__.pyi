from .chamfer import chamfer_distance as chamfer_distance
from .chamfer import chamfer_matrix as chamfer_matrix
from .chamfer_index import ChamferIndex as ChamferIndex
from .lipschitz import LipschitzEmbedding as LipschitzEmbedding
from .references import average_distortion as average_distortion
from .references import worst_case_distortion as worst_case_distortion
from .search import Hit as Hit
from .search import filter_and_refine as filter_and_refine
