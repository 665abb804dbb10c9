from .embedding import ShapeEmbedding as ShapeEmbedding
from .estimator import Explanation as Explanation
from .estimator import Prediction as Prediction
from .estimator import ShapeClassifier as ShapeClassifier
