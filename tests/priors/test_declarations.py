import numpy as np
import pytest

from diskel import ArticulationPrior, Gaussian
from diskel.errors import InputError
from diskel.priors import Declaration, read_declarations
from diskel.samples import figure

STANDING = "ABCDEFGHIJKLMNOPQRS"
HEADER = "section,kind,frame,mean_a,mean_b,var_a,cov_ab,var_b\n"


def test_a_free_section_takes_any_pose(prior_of, people):
    prior = prior_of(STANDING)
    freed = prior.declare(leg1="free")
    assert prior.plausibility(people["T"]) < 0.05 < freed.plausibility(people["T"])
    assert freed.declare(leg1="learned").plausibility(people["T"]) == prior.plausibility(people["T"])


def test_a_rigid_section_stays_rigid_though_the_examples_move_it(prior_of, people):
    prior = prior_of(STANDING)
    rigid = prior.declare({"arm1": "rigid"})
    assert rigid.plausibility(people["K"]) < 0.01 < prior.plausibility(people["K"])
    assert rigid.update([people["T"]]).sections["arm1"].kind == "rigid"


def test_a_given_gaussian_is_used_as_it_is_and_keeps_its_frame(prior_of, people):
    given = Gaussian((1, -2), [[4, 0], [0, 0.25]])
    prior = prior_of("ABC").declare(head=given)
    updated = prior.update([people[letter] for letter in STANDING])
    head = next(finding for finding in updated.explain(people["G"]) if finding.name == "head")
    assert updated.sections["head"].frame_name == prior.sections["head"].frame_name
    assert head.distance == pytest.approx(np.hypot((head.coordinates[0] - 1) / 2, (head.coordinates[1] + 2) / 0.5))


def test_declarations_work_alone_on_one_shape():
    fork = figure("fork")
    lone = ArticulationPrior.fit([fork]).name_after(fork, fork.tips)
    rigid = lone.declare(dict.fromkeys(lone.sections, "rigid"))
    assert rigid.plausibility(figure("fork", {"tine1": 30})) < 0.05
    assert min(rigid.plausibilities([figure("fork", individual=seed, turn=40) for seed in range(4)])) > 0.05
    assert rigid.declare(tine1="free", tine4="free").plausibility(figure("fork", {"tine1": 30})) > 0.05


def test_a_frame_may_be_chosen(prior_of, people):
    """The two Bookstein frames on the end point see one tip from the two sides of one affine frame."""
    poses = {}
    for frame in ("affine", "bookstein-before", "bookstein-after"):
        prior = prior_of("ABCDE").declare(arm1=Declaration(frame=frame))
        assert prior.sections["arm1"].frame_name == frame
        poses[frame] = complex(*next(one for one in prior.explain(people["G"]) if one.name == "arm1").coordinates)
    before, after = 1 / poses["bookstein-before"], 1 / poses["bookstein-after"]  # with the end at 0 and the tip at 1
    assert poses["affine"].real * before + poses["affine"].imag * after == pytest.approx(1)


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "head,rigid\nleg1,free\narm1,given,affine,1.5,2,0.5,-0.1,0.25\n",
        "\ufeffMy people\r\n\r\n"
        + HEADER.upper().replace(",", ";")
        + "head;Rigid;;;;;;\r\nleg1;FREE\r\narm1;given;Affine;1,5;2;0,5;-0,1;0,25\r\n",
        "# a comment\n" + HEADER.replace(",", " ") + "head  rigid\nleg1  free\narm1  given affine 1.5 2 0.5 -0.1 0.25",
    ],
)
def test_files_are_read_as_people_write_them(prior_of, tmp_path, text):
    (path := tmp_path / "limbs.txt").write_text(text, encoding="utf-8", newline="")
    sections = prior_of("ABCDE").declare(path).sections
    assert [sections[name].kind for name in ("head", "leg1", "arm1", "arm2")] == ["rigid", "free", "given", "learned"]
    assert (sections["arm1"].frame, sections["arm1"].mean.tolist()) == ("affine", [1.5, 2])
    assert sections["arm1"].covariance.tolist() == [[0.5, -0.1], [-0.1, 0.25]]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("arm1,given,,0,0,1,2,1", "line 3: the covariance is not positive definite"),
        ("arm1,given,,0,0,1,,1", "line 3: there is no number for cov_ab"),
        ("arm1,given", "line 3: a mean and a covariance go with"),
        ("arm1,free,,0,0,1,0,1", "line 3: a mean and a covariance go with"),
        ("arm1,wobbly", "line 3: .* not 'wobbly'"),
        ("arm1,free,polar", "line 3: the frame must be"),
        ("head,free", "line 3: head is declared twice"),
    ],
)
def test_faults_in_a_file_name_their_line(tmp_path, row, cause):
    (path := tmp_path / "limbs.csv").write_text(f"{HEADER}head,rigid\n{row}\n")
    with pytest.raises(InputError, match=f"limbs.csv, {cause}"):
        read_declarations(path)


def test_an_unknown_section_is_refused(prior_of):
    with pytest.raises(InputError, match="no section 'tail'; the sections are"):
        prior_of("ABCDE").declare(tail="free")
