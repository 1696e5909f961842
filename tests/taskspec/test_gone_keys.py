from dialcli.taskspec.loading import stored_task


def test_a_whole_task_that_was_stored_with_frames_still_opens():
    text = """extends = "court"
[moot]
invitation = "Begin."
[moot.signs]
connective = "^so "
[moot.frames.theirs]
leads = ["{quote}"]
"""
    task = stored_task("mine@00000000", text)
    assert task.moot.invitation == "Begin." and task.moot.asks
