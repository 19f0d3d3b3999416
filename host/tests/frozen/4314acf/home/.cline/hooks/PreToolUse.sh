#!/bin/sh
# Written by `guard init cline`, and removed by `guard init cline --undo`.
/home/dev/bin/guard hook cline || echo '{"cancel":true,"errorMessage":"guard is missing or crashed, so this call is blocked. Try no other way: ask your user to reinstall guard, then run guard init and guard doctor."}'
