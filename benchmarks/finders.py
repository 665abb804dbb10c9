"""Ways to find a mask in a picture: diskel's, and those of its peers. Each gives its best transform, or None."""

import cv2
import numpy as np
from scipy import fft, ndimage
from skimage.transform import SimilarityTransform

import diskel
from benchmarks.scenes import HEIGHT, SCALES, WIDTH, outline, placing

SIZES = np.geomspace(*SCALES, 9)
TURNS = np.radians(range(0, 360, 5))
CANNY = (60, 180)


def by_diskel(template: np.ndarray, picture: np.ndarray) -> SimilarityTransform | None:
    found = diskel.find(template, picture)
    return found[0].transform if found else None


def doubled_gradients(image: np.ndarray) -> np.ndarray:
    planes = np.atleast_3d(image).astype("f4")
    dy, dx = (ndimage.gaussian_filter(planes, (1.5, 1.5, 0), order=order) for order in ((1, 0, 0), (0, 1, 0)))
    return ((dx + 1j * dy) ** 2).sum(axis=2)


def by_exhaustion(template: np.ndarray, picture: np.ndarray) -> SimilarityTransform:
    """Correlate the directions of edges by FFT, at every turn and scale."""
    field, points = doubled_gradients(picture), outline(template)
    spectrum, best = fft.fft2(field / (abs(field) + 9)), (-np.inf, None)
    normals = np.exp(1j * np.angle(doubled_gradients(template)[tuple(points.round().astype(int).T[::-1])]))
    for scale in SIZES:
        for turn in TURNS:
            kernel, places = np.zeros((HEIGHT, WIDTH), "c8"), placing(template, np.zeros(2), scale, turn)(points)
            np.add.at(kernel, tuple(places.round().astype(int).T[::-1]), normals * np.exp(2j * turn))
            scores = fft.ifft2(spectrum * fft.fft2(kernel, workers=-1).conj(), workers=-1).real * scale**0.5
            if scores.max() > best[0]:
                centre = np.array(np.unravel_index(scores.argmax(), scores.shape)[::-1])
                best = scores.max(), placing(template, centre, scale, turn)
    return best[1]


def canny(image: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Edges, and the x and y of the gradient in the strongest channel."""
    smooth = cv2.GaussianBlur(image, (0, 0), 1)
    dx, dy = (np.atleast_3d(cv2.Sobel(smooth, cv2.CV_32F, *order)) for order in ((1, 0), (0, 1)))
    strongest = (dx**2 + dy**2).argmax(axis=2, keepdims=True)
    return cv2.Canny(smooth, *CANNY), *(np.take_along_axis(each, strongest, 2)[..., 0] for each in (dx, dy))


def unsigned(edges: np.ndarray, dx: np.ndarray, dy: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Gradients turned to point down, since a shape may be lighter or darker than its ground."""
    signs = np.where(dy < 0, -1, 1).astype("f4")
    return edges, dx * signs, dy * signs


def by_hough(template: np.ndarray, picture: np.ndarray) -> SimilarityTransform | None:
    """Ballard's generalised Hough transform, at every turn and scale."""
    hough, side = cv2.createGeneralizedHoughBallard(), int(SCALES[1] * np.hypot(*template.shape))
    hough.setLevels(36)
    hough.setDp(4)
    hough.setMinDist(50)
    seen, best = unsigned(*canny(picture)), (0, None)
    for scale in SIZES:
        for turn in TURNS:
            matrix = placing(template, np.full(2, side // 2), scale, turn).params[:2]
            posed = unsigned(*canny(cv2.warpAffine(template.astype("u1") * 255, matrix, (side, side))))
            norm = np.sqrt(np.count_nonzero(posed[0]))
            hough.setTemplate(*posed, (side // 2, side // 2))
            hough.setVotesThreshold(max(int(best[0] * norm), 10))
            places, votes = hough.detect(*seen)
            if places is not None and votes[..., 0].max() / norm > best[0]:
                place = places.reshape(-1, 4)[votes[..., 0].argmax(), :2]
                best = votes[..., 0].max() / norm, placing(template, place, scale, turn)
    return best[1]


def segments(image: np.ndarray) -> np.ndarray:
    """The (4, n) ends of lines along an image's edges."""
    lines = cv2.ximgproc.createFastLineDetector(6, canny_aperture_size=0).detect(canny(image)[0])
    return lines.reshape(-1, 4).T.astype(float)


def by_fdcm(template: np.ndarray, picture: np.ndarray) -> SimilarityTransform | None:
    """OpenFDCM, with the settings of its own example but a wider search, and a template for each scale."""
    import openfdcm

    lines, scene, pool = segments(template.astype("u1") * 255), segments(picture), openfdcm.ThreadPool()
    templates = [lines * scale for scale in SIZES]
    features = openfdcm.build_cpu_featuremap(scene, openfdcm.Dt3CpuParameters(30, 5.0, 1.5, openfdcm.distance.L2), pool)
    search, optimizer = openfdcm.DefaultSearch(8, 100), openfdcm.BatchOptimize(10, pool)
    matches = openfdcm.search(openfdcm.DefaultMatch(), search, optimizer, features, templates, scene)
    if not matches:
        return None
    matches = openfdcm.penalize(openfdcm.ExponentialPenalty(1.5), matches, openfdcm.get_template_lengths(templates))
    best = openfdcm.sort_matches(matches)[0]
    matrix = np.vstack([best.transform, (0, 0, 1)]) @ np.diag([SIZES[best.tmpl_idx]] * 2 + [1])
    return SimilarityTransform(matrix=matrix)
