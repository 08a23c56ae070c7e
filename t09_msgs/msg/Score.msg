# The judge's verdict: running until final is true.
std_msgs/Header header
string episode_id
uint32 step     # the last action step judged
bool final
string outcome  # "running", "judged" or "error"
bool success
bool strict     # a success in which the ball was lifted earlier and no hand touches it
float64 score   # 0 to 100; NaN on error
string[] milestones       # those reached, in order
uint32[] milestone_steps  # the step at which each was reached
string failure  # a class, such as "not_lifted"; empty on success and while running
string detail   # for people
