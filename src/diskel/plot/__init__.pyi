from .canvas import save_picture as save_picture
from .confusion import draw_confusion as draw_confusion
from .matches import draw_match as draw_match
from .puppet import draw_puppet as draw_puppet
from .sheets import draw_sheet as draw_sheet
from .silhouettes import draw_shape as draw_shape
from .skeletons import draw_sections as draw_sections
from .skeletons import draw_skeleton as draw_skeleton
