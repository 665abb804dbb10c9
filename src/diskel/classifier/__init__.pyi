from .estimator import ShapeClassifier as ShapeClassifier
from .predictions import Explanation as Explanation
from .predictions import Prediction as Prediction
from .transformer import ShapeEmbedding as ShapeEmbedding
from .validation import Validation as Validation
from .validation import cross_validate as cross_validate
