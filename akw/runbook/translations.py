"""The sentences that the compiler adds to an author's own, in each language."""

from typing import NamedTuple


class Phrase(NamedTuple):
    """One sentence in every language. Values go in place of each `{}`."""

    en: str
    zh: str


LANGUAGES = Phrase._fields

PARAMETERS = Phrase("Input Parameters", "输入参数")
PARAMETER_COLUMNS = Phrase(
    "| Name | Type | Required | Default | Description |", "| 名称 | 类型 | 必填 | 默认值 | 说明 |"
)
YES = Phrase("yes", "是")
NO = Phrase("no", "否")
FILL_IN = Phrase(
    "Ask for any required value that you lack. Put each in place of "
    "its name in braces, quoted for the shell in a command.",
    "缺少必填值时请先询问。用各个值替换花括号中的同名占位符；在命令中须加引号转义。",
)
RUNNING = Phrase("How to Run", "运行方式")
WITH_AKW = Phrase(
    "If `akw` is installed, let it keep the state. Run `akw runbook start` on this skill's `runbook.yaml`, with "
    "`--param NAME=VALUE` for each parameter. Then do what `akw runbook next` says until the run is complete.",
    "若已安装 `akw`，请由它保存状态：对本技能目录中的 `runbook.yaml` 运行 "
    "`akw runbook start`，每个参数用 `--param` 传入，"
    "然后按 `akw runbook next` 的指示执行，直到运行完成。",
)
WITHOUT_AKW = Phrase(
    "Otherwise follow the steps below, and keep `task_context.json` in the working folder, with each step's id and its "
    "status: `completed`, `skipped` or `failed`. Update it after every step. If it exists already, do not start again: "
    "resume at the first step that is not completed or skipped.",
    "否则请按下列步骤执行，并在工作目录中维护 `task_context.json`，"
    "记录每个步骤的编号及状态（`completed`、`skipped` 或 `failed`），"
    "每步结束后更新。若该文件已存在，不要从头开始，而是从第一个未完成且未跳过的步骤继续。",
)
PATHS = Phrase(
    "Prompts, schemas and scripts are in this skill's folder. Inputs and outputs are in the working folder.",
    "提示文件、模式文件和脚本位于本技能目录；输入和输出位于工作目录。",
)
FLOW = Phrase("Execution Flow", "执行流程")
STEP = Phrase("Step {}: {}", "步骤 {}：{}")
AFTER = Phrase("After: {}", "前置步骤：{}")
TOGETHER = Phrase("> Steps {} do not depend on one another: run them in parallel.", "> 步骤 {} 互不依赖，请并行执行。")
CONDITION = Phrase(
    "**Condition:** only if {}. Otherwise skip it, and any step that follows from it alone.",
    "**条件：** 仅当 {} 成立时执行；否则跳过本步骤以及仅依赖它的步骤。",
)
BRANCH = Phrase("**Branch:** next, judge each of these conditions on {}:", "**分支：** 接下来根据{}判断以下各条件：")
ITS_RESULT = Phrase("this step's result", "本步骤的结果")
DO = {
    "inline": Phrase("**Do this yourself.**", "**由你亲自执行。**"),
    "agent": Phrase("**Give this to a separate sub-agent.**", "**交给独立的子代理执行。**"),
    "script": Phrase("**Run this in the shell.**", "**在命令行中运行。**"),
}
PROMPT_FILE = Phrase("The instructions are in {}.", "具体指示见 {}。")
INPUT = Phrase("- Input: {}, from {}", "- 输入：{}，来自 {}")
OUTPUT = Phrase("- Output: {}", "- 输出：{}")
VALIDATE = Phrase("{}. It must pass {}", "{}，须通过 {}")
FAN_OUT = Phrase(
    "**Fan-out:** take the input's items, told apart by {}. Work on those that are not done, in at most {} parallel "
    "batches, and merge the results.",
    "**扇出：** 取出输入中的各项（以 {} 区分），将未完成的项分为至多 {} 批并行处理，然后合并结果。",
)
CHECKPOINT = Phrase(
    "**Checkpoint:** record each finished item, so that an interrupted run does not repeat it.",
    "**检查点：** 每完成一项就记录下来，以免中断后重复处理。",
)
LOOP = Phrase(
    "**Loop**, for at most {} rounds. Its goal: {}\n\n"
    "In each round, do the steps under this one. Then have a separate "
    "sub-agent judge from their results whether the goal is met, and append its verdict and a summary to {}. "
    "Give the earlier summaries to the next round. If the rounds run out, report what remains.",
    "**循环**，至多 {} 轮。目标：{}\n\n"
    "每一轮执行本步骤下的各步骤，然后由独立的子代理根据结果判断目标是否达成，并将结论和摘要追加到 {}。"
    "把之前的摘要交给下一轮。若轮数用尽，请报告遗留问题。",
)
SUPERVISOR = Phrase("Quality check of {}", "{} 的质量检查")
SUPERVISE = Phrase(
    "A separate supervisor sub-agent reviews that step's work, and writes {} with a `result` of `passed`, `warning` or "
    "`issues`, and its findings.",
    "由独立的监督子代理审查该步骤的成果，并写入 {}，其中 `result` 为 "
    "`passed`、`warning` 或 `issues`，同时列出发现的问题。",
)
BLOCKING = Phrase(
    "**Blocking:** later steps wait for `passed`. Until then, redo the step with the findings.",
    "**阻塞：** 后续步骤须等到结果为 `passed`；在此之前，请根据发现的问题重做该步骤。",
)
ALONGSIDE = Phrase(
    "**Non-blocking:** it runs alongside the later steps. Report its findings at the end.",
    "**非阻塞：** 与后续步骤同时进行，结束时汇报发现的问题。",
)
ERRORS = Phrase("Error Handling", "错误处理")
