"""Teach the puppet a rendered hand, feed it another take frame by frame, and record the lamp."""

from diskel.puppet import Footage, Puppet, Stage, record

lesson = Footage(length=120, size=(320, 240))
labels = [lesson.label(number) for number in range(0, len(lesson), 3)]
puppet = Puppet.train(list(lesson), labels)
puppet.save("hand.diskel")

take, stage = Footage(length=45, size=(320, 240), seed=1), Stage(height=240)
with record("lamp.gif", take.rate) as add:
    for number, frame in enumerate(take):
        hand = puppet.track(frame)
        add(stage.draw(frame, hand))
        if hand and number % 15 == 0:
            print(f"frame {number}: yaw {hand.pose['yaw']:.0f}, truly {take.pose(number)['yaw']:.0f}")
