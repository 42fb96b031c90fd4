# The words come from the program, so they are never out of date. Anything else is a file.
complete -c mortise -f -n __fish_use_subcommand -a '(mortise --words 2>/dev/null)'
complete -c mortise -f -n 'not __fish_use_subcommand; and string match -q -- "-*" (commandline -ct)' \
    -a '(mortise --words (commandline -opc)[2] 2>/dev/null)'
complete -c mortise -f -n 'test (commandline -opc)[-1] = new' -a 'tool retriever strategy policy agent'
