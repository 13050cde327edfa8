# The running task, or the latest one, whoever sent it. Before the first, only `planner` is set.
string planner       # lmm or offline
string run           # the name of the task's record
string instruction
string phase         # as in RunTask's feedback, or starting; empty once the task has ended
string[] steps       # the skills that have run, in order
string[] plan        # the skills still to run
string critique      # the critic's latest verdict
string[] corrections # that the task has taken up

# How it ended, as in RunTask's result.
string outcome
uint16 error_code
string message
