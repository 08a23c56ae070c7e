# How far a judge or recorder has read. The simulator waits for these, so that it never outruns them.
string reader      # "judge" or "recorder"
string episode_id
int64 step         # the last action step handled; -1 once the reader has the episode's set-up
bool done          # the end is handled and the reader's files are written
