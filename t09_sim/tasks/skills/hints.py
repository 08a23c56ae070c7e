"""The skills' recipes in words, for a task's `hints`."""

_TUCK = "reach both palms to (0.06, +-0.27, 0.84) in the base frame, with rpy (0, 0, 0)"

_SIDES = "Numbers are for the right hand; for the left, negate y, roll and yaw."
_GRASP = (
    'With the hand open and rpy (-1.57, 0.66, 0) in the base frame, reach the point "grasp" to '
    "0.1 m above the thing, and then down to 0.035 m below its top, to within 0.015 m. The "
    "fingers close along their length and need 0.12 m of room beyond the thing, so choose the yaw "
    "square to a block's faces and away from its neighbours. Close the hand, and raise it 0.1 m."
)

TOP_GRASP_HINT = (
    f"{_SIDES}\nTo take a thing from a table: first raise both palms 0.24 m above its top. Stand "
    f"0.31 m from its edge, with the thing 0.4 to 0.54 m ahead and 0.17 m to the right. {_GRASP} "
    "To put it down, stand in the same way, lower it until it rests, open the hand, and raise "
    "that."
)
FLOOR_GRASP_HINT = (
    f"{_SIDES}\nTo take a thing from the floor: stand with it 0.33 m ahead and 0.3 m to the right, "
    f"and squat to level 1. {_GRASP} To let go of it over a box on the floor, stand 0.4 m from the "
    "box, and squat to level 0.65."
)
FIST_HINT = (
    "To press or push: close the hand. With rpy (0, 0, 0) in the base frame, its front is at "
    "(0.12, 0.03, 0.02) from the palm. Stand so that the place is 0.35 to 0.5 m ahead and 0.2 m to "
    "the right, bring that front 0.06 m before it, and reach on by as far as it has to move and "
    "0.02 m more. That reach ends as blocked once the thing is at its stop."
)
SIDE_GRASP_HINT = (
    f"{_SIDES}\nTo take a can from a board: first {_TUCK}, so that they hit nothing. Stand 0.33 m "
    "from the board's edge, with the can 0.2 m to the right. Below a height of 0.62 m, stand "
    "0.1 m further back, and crouch to level (0.78 - height) / 0.55. With the hand open and rpy "
    '(0, 0, 0), bring the point "grasp" to 0.11 m before the edge at the height of the middle of '
    "the can, and then straight onto that middle. Close the hand, lift it 0.03 m, and draw it "
    "straight out."
)
HANDLE_HINT = (
    f"To pull a handle, which is a level bar 0.05 m before the front: first {_TUCK}. Stand with "
    "the bar's middle 0.5 m ahead and 0.15 m to the right. With the hand open and rpy "
    "(-1.57, 1.05, 0), the fingers slope down. Reach the palm to 0.055 m before the bar and 0.2 m "
    "above it, and then 0.06 m down, which hooks them behind it. Pull by up to 0.3 m; at a door, "
    "follow its arc and turn the palm along, by up to 0.85 rad from one stand. Then move the palm "
    "0.01 m forwards and 0.07 m up, and step back. The handle can stay up to 0.07 m short of "
    "the pull."
)
CARRY_HINT = (
    "To carry a box: close both hands, and hold the palms 0.54 m apart at the height of its "
    "middle, with rpy (0, 0, 0). Stand square to it, 0.31 m from the table. Still that far apart, "
    "reach them forwards, until they are 0.085 m nearer to you than its middle. Only then move "
    'them straight inwards, to 0.32 m apart. They stop short, as "holding", and squeeze it. Keep '
    "them 0.32 m apart in every reach from then on: lift by 0.08 m, draw them in to 0.25 m ahead, "
    "walk, lower the box until it stands, and only then move them apart. If it tips as it rises, "
    "put it down, and grip nearer to its middle."
)
CART_HINT = (
    "To push a cart: close both hands, and reach them to (0.27, +-0.23, 0.87) in the base frame. "
    "Stand square behind the grip, and walk. The cart turns away from the fist that is further "
    "ahead, so head up to 0.25 rad the way that it should go. It also slips sideways: push 0.4 m "
    "at a time, and get behind its middle again in between."
)
