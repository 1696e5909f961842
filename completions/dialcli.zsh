
#compdef dialcli

_dialcli_completion() {
  eval $(env _TYPER_COMPLETE_ARGS="${words[1,$CURRENT]}" _DIALCLI_COMPLETE=complete_zsh dialcli)
}

compdef _dialcli_completion dialcli

