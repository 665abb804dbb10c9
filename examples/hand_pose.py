"""Find the pose of a hand in a picture, and draw it. The picture is a render; a photo's path works the same way."""

from scipy.spatial.transform import Rotation

from diskel import hands, plot

turned = Rotation.from_euler("yz", [20, -25], degrees=True)
photo = hands.render("7", turned, (320, 240), forearm=150).shaded(hands.SKIN_TONES[4], ground=(215, 220, 225))

estimate = hands.HandDatabase.default().estimate(photo)
if estimate is None:
    raise SystemExit("no hand found")

print(f"A {estimate.hand} hand making the shape {estimate.hand_shape}")
print("Turned by", estimate.orientation.as_rotvec(degrees=True).round(), "degrees about x, y and z")
print("Index fingertip at", estimate.joints[hands.JOINT_NAMES.index("index4"), :2].round())
plot.save_picture(plot.draw_hand_pose(photo, estimate), "hand-pose.png")
