"""`akw completion`: print a shell's completion script."""

import click

from akw.cli import output


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the script that completes commands, tiers and page paths in a shell.

    \b
    Examples:
      eval "$(akw completion bash)"
      akw completion fish > ~/.config/fish/completions/akw.fish
    """
    from click import shell_completion

    completer = shell_completion.get_completion_class(shell)
    if completer:
        script = completer(ctx.find_root().command, {}, "akw", "_AKW_COMPLETE").source()
        output.say(output.verbatim(script))
