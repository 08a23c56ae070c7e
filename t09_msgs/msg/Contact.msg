# A link of the robot touches a thing.
string link    # as the URDF names it
string entity  # the thing, or the whole that it is part of, such as "table"
string part    # which of that whole, such as "table_leg_0", or of its parts, such as "handle"
