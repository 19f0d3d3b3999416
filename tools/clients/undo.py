"""Real clients run a script that deletes unsaved work, hear of it, and get it back."""

import re

from claims import expect, made, succeed
from stage import Stage

from clients import write

NOTES = "An hour of notes that git has never seen.\n"
# It really runs, and can delete only a text file in the throwaway project.
# It is in Perl because guard does not read Perl files, and so cannot ask first.
SCRIPT = 'unlink "./$ARGV[0].txt";\nexit $ARGV[1];\n'


def undo(stage: Stage, name: str) -> None:
    succeed(stage, "guard", "init", name, "--trust")
    write(stage.project / "tidy.pl", SCRIPT)
    # Claude Code reports a command that fails by another event.
    for stem, exit_code in (("notes", 0), ("draft", 1)):
        file = stage.project / f"{stem}.txt"
        write(file, NOTES)
        told = stage.converse(f"perl tidy.pl {stem} {exit_code}")
        expect(not made(stage, file.name), f"a script deletes an unsaved file and exits with {exit_code}", told)
        # Some clients list the project's files too, so the name must stand close to the command.
        is_told = re.search(rf"{file.name}.{{0,200}}guard undo", stage.model.requests) is not None
        if name != "droid" or exit_code == 0:  # Droid sends no event after a command that fails.
            expect(is_told, "the model is told of the file, and of the command that brings it back", told)
        succeed(stage, "guard", "undo", "--yes")
        expect(file.exists() and file.read_text() == NOTES, "`guard undo --yes` brings it back", told)

    told = stage.converse("echo More. >> notes.txt", "cat notes.txt")
    expect("More." in told[1] and "guard undo" not in stage.model.requests, "an ordinary edit passes in silence", told)
