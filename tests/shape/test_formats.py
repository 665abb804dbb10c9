"""The files of YOLO, Cellpose, tpsDig, ImageJ, Inkscape and NumPy."""

import gzip
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import shapely
from PIL import Image
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi, roiwrite

from diskel import read_files, read_folder, read_shape, read_shapes
from diskel.errors import InputError, InputWarning

BOX = np.zeros((40, 80), bool)
BOX[10:30, 20:60] = True
SEGMENT = "1 0.25 0.25 0.75 0.25 0.75 0.75 0.25 0.75"


def areas(source, **options):
    return [shape.polygon.area for shape in read_shapes(source, **options)]


@pytest.mark.parametrize("names", ["names: [cat, no]", "names:\n  0: cat\n  1: no"])
def test_a_yolo_data_set(saved, tmp_path, names):
    saved(names, "data.yaml")
    saved(f"{SEGMENT}\r\n{SEGMENT} 0.93\r\n", "labels/train/a.txt")
    saved("", "labels/train/b.txt")
    (tmp_path / "images/train").mkdir(parents=True)
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(BOX.T).save(tmp_path / "images/train/a.JPG", exif=exif)
    folder = read_folder(tmp_path)
    assert (folder.labels, folder.failures) == (["no", "no"], [])
    np.testing.assert_array_equal([shape.mask for shape in folder.shapes], [BOX, BOX])


def test_yolo_without_its_picture_says_what_it_assumes(saved):
    with pytest.warns(InputWarning, match="taken to be square"):
        assert areas(saved(SEGMENT, "a.txt")) == [0.25]


@pytest.mark.parametrize(
    "line", ["0 0.5 0.5 0.2 0.1", "0 0.5 0.5 0.5 0.5 0.9", "0 0.5 0.5 0.2 0.1 0.4 0.4 2 0.6 0.6 2"]
)
def test_yolo_boxes_and_key_points_are_named(saved, line):
    with pytest.raises(InputError, match=r"YOLO.*export segments"):
        read_shapes(saved(f"{line}\n" * 12, "a.txt"))


@pytest.mark.parametrize(
    "text",
    [
        "0 0 0 1 0 0.5 0.5",
        "0\n0 0 0 1 0 0.5 0.5",
        " ".join(f"{number:.18e}" for number in (0, 0, 0, 1, 0, 0.5, 0.5)),
        "0 0 0 1 0 0.5 0.5 0.9 7",
        "0 0 0 1 0 0.5 0.5 0.9 1\n0 0 0 1 0 0.5 0.5 0.8 2",
    ],
)
def test_yolo_from_a_corner_from_numpy_and_from_a_tracker(saved, tmp_path, text):
    Image.new("L", (200, 100)).save(tmp_path / "a.png")
    folder = read_files(saved(text, "a.txt"))
    assert ({shape.polygon.area for shape in folder.shapes}, {*folder.labels}, folder.failures) == ({5000}, {"0"}, [])


def yolo_line(kind, polygon):
    return f"{kind} {' '.join(f'{number:g}' for number in shapely.get_coordinates(polygon)[:-1].ravel())}\n"


@pytest.mark.parametrize("count", [1, 3, 30])
@pytest.mark.parametrize("is_ragged", [False, True])
def test_yolo_in_pixels(saved, count, is_ragged):
    discs = [shapely.Point(30 + 20 * k, 30 + 20 * k).buffer(9, quad_segs=2 + is_ragged * (k % 3)) for k in range(count)]
    folder = read_files(saved("".join(yolo_line(4, disc) for disc in discs), "a.txt"))
    assert [shape.polygon.area for shape in folder.shapes] == pytest.approx(shapely.area(discs), 1e-3)
    assert {*folder.labels} == {"4"}


def test_yolo_in_pixels_with_few_points_could_be_a_table(saved):
    path = saved(yolo_line(0, shapely.box(10, 10, 50, 50)) * 9, "a.txt")
    with pytest.raises(InputError, match='set coordinates to "pixels"'):
        read_shapes(path)
    assert [shape.polygon.area for shape in read_shapes(path, coordinates="pixels")] == [1600] * 9
    with pytest.raises(InputError, match=r"not a mask|shape \(n, 2\)"):
        read_shapes(saved("".join(f"0 {k} {2 * k} {k + 40} {k + 70}\n" for k in range(12)), "boxes.txt"))


def test_yolo_from_a_tracker_that_has_only_its_first_object(saved, tmp_path):
    Image.new("L", (100, 100)).save(tmp_path / "a.png")
    disc = shapely.Point(0.3, 0.3).buffer(0.1)
    assert areas(saved(f"{yolo_line(0, disc).strip()} 0.93 1", "a.txt")) == pytest.approx([disc.area * 1e4], 1e-2)


def test_tps_is_scaled_if_every_specimen_says_how(saved):
    near, far = "LM=3\n0 0\n40 0\n0 30\nSCALE=0,1\n", "LM=3\n0 0\n8 0\n0 6\nscale=0.5\n"
    assert areas(saved(near + far, "a.tps")) == pytest.approx([6, 6])
    with pytest.raises(InputError, match="missing"):
        read_shapes(saved("LM=4\n5 5\n40 5\n-1 -1\n5 30\n", "a.tps"))


@pytest.mark.parametrize("size", ["", 'width="1em" height="1em"'])
def test_an_svg_icon_with_a_bare_path_and_an_outline_of_its_own(saved, size):
    paths = '<path/><path d="M1 1h4v4H1z"/><path d="M1 1h4v4H1z" fill="none" stroke="red"/>'
    drawing = f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 9 9">{paths}</svg>'
    assert areas(saved(drawing, "a.svg")) == [16]


@pytest.mark.parametrize("lefts", [[0], [0, 30, 60], [10, 10]])
def test_cellpose_outlines(saved, lefts):
    rings = [shapely.get_coordinates(shapely.box(left, 10, left + 9, 19).segmentize(1))[1:] for left in lefts]
    text = "".join(",".join(map(str, ring.astype(int).ravel())) + "\n" for ring in rings)
    assert areas(saved(text, "a_cp_outlines.txt")) == [81] * len(lefts)


def test_tps(saved):
    text = """LM=1\n5 5\nCURVES=2\nPOINTS=3\n0 0\n5 -1\n10 0\nPOINTS=3\n0 4\n5 4\n10 4\nIMAGE=C:\\fish\\a.jpg\nID=0
SCALE=0,01
lm=3\n0,0 0,0\n4,0 0,0\n0,0 3,0\nid=7
LM=0\nOUTLINES=1\nPOINTS=4\n0 0\n1 1\nID=8\n"""
    with pytest.warns(InputWarning, match="specimen 8.*4 points are announced"):
        fish, landmarks = read_shapes(saved(text, "b.TPS"))
    assert (fish.name, fish.polygon.area) == ("b-a-0", 45)
    assert landmarks.polygon.equals(shapely.Polygon([(0, 0), (4, 0), (0, -3)]))


def test_the_names_in_a_roi_set(tmp_path):
    roi = ImagejRoi.frompoints([(1, 1), (9, 1), (9, 9)]).tobytes()
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        for name in ("A.ROI", "b._c.roi", "__MACOSX/._A.roi"):
            archive.writestr(name, roi)
    assert [shape.name for shape in read_shapes(tmp_path / "set.zip")] == ["set-A", "set-b._c"]


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [("a.png", "version https://git-lfs.github.com/spec/v1", "Git LFS"), ("a.jsonl", "{}", "JSON Lines")],
)
def test_a_file_that_is_not_read_is_named(saved, name, text, kind):
    with pytest.raises(InputError, match=kind):
        read_shapes(saved(text, name))


def test_coco_results_that_start_with_boxes(saved):
    assert areas(saved([{"bbox": [0, 0, 1, 1]}] * 3 + [{"segmentation": [[0, 0, 4, 0, 4, 3]]}])) == [6]


def test_imagej_rois(tmp_path):
    box = {"left": 20, "top": 10, "right": 60, "bottom": 30}
    corners = [(20, 10), (60, 10), (60, 30), (20, 30)]
    path = np.array([0, 0, 0, 1, 9, 0, 1, 9, 9, 1, 0, 9, 4, 0, 2, 2, 1, 4, 2, 1, 4, 4, 1, 2, 4, 4], "f4")
    spline = ImagejRoi.frompoints([(np.cos(turn) * 9, np.sin(turn) * 9) for turn in np.arange(8) * np.pi / 4], name="f")
    spline.options |= ROI_OPTIONS.SPLINE_FIT
    rois = [
        ImagejRoi.frompoints(corners, name="a"),
        ImagejRoi(roitype=ROI_TYPE.RECT, name="b", **box),
        ImagejRoi(roitype=ROI_TYPE.OVAL, name="c", **box),
        ImagejRoi(roitype=ROI_TYPE.RECT, name="d", rounded_rect_arc_size=10, **box),
        ImagejRoi(roitype=ROI_TYPE.RECT, name="e", multi_coordinates=path, shape_roi_size=len(path)),
        spline,
        ImagejRoi(roitype=ROI_TYPE.LINE, name="g", x2=9, y2=9),
    ]
    roiwrite(tmp_path / "RoiSet.zip", rois)
    expected = [800, 800, 200 * np.pi, 700 + 25 * np.pi, 77, 81 * np.pi]
    assert areas(tmp_path / "RoiSet.zip") == pytest.approx(expected, rel=0.005)
    rois[0].tofile(tmp_path / "a.roi")
    assert read_shape(tmp_path / "a.roi").polygon.equals(read_shape(BOX).polygon.envelope)


def drawing(content, page='width="100" height="100"'):
    return f'<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg" {page}>{content}</svg>'


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('<path d="m10 10h20v30h-20z"/>', [600]),
        ('<path d="M0 0Q10 20 20 0Z"/><path d="M30 50a10 10 0 1 0 20 0a10 10 0 1 0-20 0"/>', [400 / 3, 100 * np.pi]),
        (
            '<g transform="rotate(30) scale(2 3) skewX(20)"><circle r="5"/><rect width="2" height="4"/></g>',
            [150 * np.pi, 48],
        ),
        ('<path d="M0 0H9V9H0Z M2 2H4V4H2Z"/>', [81]),
        ('<path d="M0 0H9V9H0Z M2 2V4H4V2Z"/>', [77]),
        ('<g style="fill-rule:evenodd"><path d="M0 0H9V9H0Z M2 2H4V4H2Z"/></g>', [77]),
        ('<rect width="100%" height="100%" fill="white"/><polygon points="0,0 8,0 8,6"/>', [24]),
        ('<rect width="100" height="100"/><polygon points="0,0 8,0 8,6" fill="white"/>', [24]),
        ('<rect width="9" height="9"/><rect x="2" y="2" width="2" height="2" fill="#fff"/>', [77]),
        ('<g fill="none" stroke="red"><path d="M0 0H8V6Z"/><path d="M0 0H8V6"/><path d="M0 0H8"/></g>', [24]),
        ('<defs><rect id="a" width="2" height="3"/></defs><use href="#a"/><circle r="4" display="none"/>', [6]),
        (
            '<clipPath><circle r="9"/></clipPath><marker><circle r="2"/></marker><path d="M0 0H8V6"/>',
            [24],
        ),
        ('<mask><circle r="2"/></mask><symbol><circle r="2"/></symbol><path d="M0 0H8V6"/>', [24]),
    ],
)
def test_svg(saved, content, expected):
    assert areas(saved(drawing(content), "a.svg")) == pytest.approx(expected, rel=0.002)


def test_svg_units_compression_and_joining(saved, tmp_path):
    text = drawing(
        '<rect x="1" y="1" width="2" height="2"/><rect x="2" y="1" width="2" height="2"/>',
        'width="1in" height="1in" viewBox="0 0 8 8"',
    )
    (tmp_path / "a.svgz").write_bytes(gzip.compress(text.encode()))
    assert read_shape(tmp_path / "a.svgz", pieces="join").polygon.bounds == (11.5, 11.5, 47.5, 35.5)
    with pytest.raises(InputError, match="turn text and pictures into paths"):
        read_shape(saved(drawing("<text>a</text>"), "b.svg"))


def test_npz(tmp_path):
    np.savez_compressed(tmp_path / "a.npz", BOX, [(0, 0), (8, 0), (8, 6)], [1, 2, 3])
    assert areas(tmp_path / "a.npz") == [799.5, 24]
    photo = np.random.default_rng(0).integers(256, size=(40, 80, 3))
    np.savez(tmp_path / "b.npz", image=photo, masks=[BOX, BOX], boxes=[[20, 10, 60, 30]] * 2, notes=np.array([[{}]]))
    assert areas(tmp_path / "b.npz") == [799.5] * 2


@pytest.mark.parametrize(
    ("name", "content", "called"),
    [
        ("a.xml", "<?xml version='1.0'?><annotations/>", "CVAT"),
        ("a.xlsx", "PK\x03\x04", "spreadsheet"),
        ("a.mov", "....", "video"),
        ("a.kml", "<?xml version='1.0'?><kml/>", "KML"),
        ("a.dbf", "?", "give its .shp"),
        ("a_seg.npy", "?", "Cellpose"),
        ("a.json", {"annotations": [{"segments_info": []}]}, "panoptic"),
        ("a.json", {"type": "Topology"}, "TopoJSON"),
    ],
)
def test_other_formats_are_named_and_not_called_damaged(saved, name, content, called):
    with pytest.raises(InputError, match=called) as caught:
        read_shape(saved(content, name))
    assert "damaged," not in str(caught.value)


def test_no_library_of_a_format_is_loaded_for_a_png(tmp_path):
    Image.fromarray(BOX).save(tmp_path / "a.png")
    libraries = {"tifffile", "imagecodecs", "svgelements", "roifile", "pyogrio", "scipy.ndimage"}
    code = f"import diskel, sys; diskel.read_shape(sys.argv[1]); assert not {libraries} & {{*sys.modules}}"
    subprocess.run([sys.executable, "-c", code, tmp_path / "a.png"], check=True)
