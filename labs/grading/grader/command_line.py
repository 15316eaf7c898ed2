"""The `grade` command."""

from __future__ import annotations

import argparse
import io
import os
import shlex
import signal
import sys
import tempfile
from pathlib import Path

from . import slurm
from .class_files import ClassFiles, Export, as_lines
from .course import Course
from .errors import BadUsage, MachineFault
from .gradebook import TABLE, Gradebook, headline, reason
from .grading_machine import GradingMachine
from .intake import take_in
from .kit import Kit, lab_names
from .local import grade_here
from .roster import read_roster
from .rubric import DEFAULTS, read_rubric
from .submission import Submission
from .text import one_line

EXIT_CODES = """exit codes: 0 all were graded, and a lone submission passed; 1 a lone submission
failed; 2 bad usage; 3 some are ungraded; 77 the same, with no GPU"""


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "grade",
        description="Builds, checks and times submissions. Run it again to resume.",
        epilog=EXIT_CODES,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add(
        "submissions",
        nargs="*",
        metavar="SUBMISSION",
        help="a Canvas, Moodle or Blackboard download, or a student's folder, archive or .cu file",
    )
    add("--lab", required=True, choices=lab_names())
    add("--out", required=True, type=Path, metavar="DIR", help="where the reports go")
    add("--rubric", type=Path, default=DEFAULTS, metavar="FILE", help="points and limits")
    add("--backend", default="cuda", choices=["cuda", "sim"], help="sim needs no GPU")
    add("--roster", type=Path, metavar="FILE", help="the exported gradebook, for gradebook.csv")
    add("--column", metavar="TITLE", help="the roster's column that gets the grades")
    add(
        "--jobs", type=int, default=len(os.sched_getaffinity(0)), metavar="N", help="builds at once"
    )
    add("--sandbox", default="auto", choices=["auto", "bubblewrap", "none"])
    add(
        "--kit", type=Path, metavar="DIR", help="use what `make kit` built, instead of running make"
    )
    add("--regrade", action="store_true", help="grade even what has not changed")
    add("--slurm", action="store_true", help="grade in one Slurm job array")
    add("--sbatch", action="append", default=[], metavar="OPTIONS", help="more options for sbatch")
    add("--slurm-task", action="store_true", help=argparse.SUPPRESS)

    words = list(words)
    while "--sbatch" in words[:-1]:  # Its value starts with a dash, which argparse would not take.
        place = words.index("--sbatch")
        words[place : place + 2] = [f"--sbatch={words[place + 1]}"]
    options = parser.parse_intermixed_args(words)
    if not options.submissions and not options.slurm_task:
        parser.error("give at least one SUBMISSION")
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    if options.column and not options.roster:
        parser.error("--column goes with --roster")
    if options.sbatch and not options.slurm:
        parser.error("--sbatch goes with --slurm")
    try:
        options.sbatch = [word for text in options.sbatch for word in shlex.split(text)]
    except ValueError as error:
        parser.error(f"--sbatch: {error}")
    return options


def announce(book: Gradebook, submission: Submission) -> None:
    if result := book.last_attempt(submission.name):
        why = reason(result).removeprefix("Ungraded: ")
        if (standing := book.read(submission.name)) and standing != result:
            why += f" (its earlier grade stands: {headline(standing)})"
        print(f"{one_line(submission.name)}: {headline(result)} - {why}", flush=True)


def has_score(book: Gradebook, submission: Submission) -> bool:
    return "score" in (book.last_attempt(submission.name) or {})


def grade(course: Course, waiting: list[Submission], options: argparse.Namespace) -> None:
    book = course.book

    def when_done(submission: Submission) -> None:
        announce(book, submission)
        if not options.slurm_task:  # The run that submitted the tasks collects them.
            book.write_table()

    with tempfile.TemporaryDirectory(prefix="grade-") as name:
        scratch = Path(name).resolve()
        scratch.chmod(0o711)  # A submission's own user must get through to its folder.
        kit = Kit(options.kit.resolve(), book.lab) if options.kit else None
        course.leave_ungraded(waiting, MachineFault("the run was interrupted before its turn"))
        try:
            if kit is None:
                print("grade: making the kit; the first time takes minutes", file=sys.stderr)
                (scratch / "ours").mkdir(0o700)
                kit = Kit.make(scratch / "ours/kit", book.lab, course.jobs, options.slurm)
            if not options.slurm:
                private = sorted({each.path.resolve() for each in waiting})
                machine = GradingMachine(course, kit, private, scratch)
                return grade_here(machine, waiting, when_done)
            slurm.grade_on_cluster(course, kit, options.rubric, waiting, options.sbatch)
        except MachineFault as fault:
            course.leave_ungraded([each for each in waiting if not has_score(book, each)], fault)
    for submission in waiting:
        announce(book, submission)


def exit_code(book: Gradebook, submissions: list[Submission]) -> int:
    reports = [(book.last_attempt(each.name) or {})["extra_data"] for each in submissions]
    if faults := [report["exit_code"] for report in reports if report["status"] == "ungraded"]:
        return int(max(faults))
    return int(len(reports) == 1 and reports[0]["status"] != "passed")


def run(options: argparse.Namespace) -> int:
    out = options.out.resolve()
    rubric = read_rubric(options.rubric, options.lab)
    export = None
    if options.roster:
        roster = read_roster(options.roster)
        export = Export(roster, roster.column_for(options.lab, options.column))
    book = Gradebook(out, options.lab)
    course = Course(book, rubric, options.backend, options.sandbox, options.jobs)
    if options.slurm_task:
        grade(course, slurm.own_share(out), options)
        return 0

    class_files = ClassFiles(book, export)
    intake = take_in(options.submissions, course)
    submissions = intake.submissions
    try:
        slurm.await_job(out / slurm.FOLDER)
        waiting = []
        for submission in submissions:
            if options.regrade or not course.is_graded(submission):
                waiting.append(submission)
            else:
                book.forget_attempt(submission.name)
                announce(book, submission)
        if waiting:
            grade(course, waiting, options)
    finally:
        book.write_table()
        print(as_lines(class_files.write(course, intake)), end="", file=sys.stderr)
    print(f"The reports are in {options.out}, and the grades in {options.out / TABLE}.")
    return exit_code(book, submissions)


def main(words: list[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A student's name may not fit the locale.
        sys.stdout.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return run(parse(words))
    except (BadUsage, MachineFault, OSError) as error:
        print(f"grade: {one_line(str(error))}", file=sys.stderr)
        return 2 if isinstance(error, BadUsage) else 3
    except KeyboardInterrupt:
        print("grade: interrupted; the same command resumes", file=sys.stderr)
        return 130
