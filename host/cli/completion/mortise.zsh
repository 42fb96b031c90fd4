#compdef mortise
# The words come from the program, so they are never out of date.
if ((CURRENT == 2)); then
  compadd -- $(mortise --words 2>/dev/null)
elif [[ $PREFIX == -* ]]; then
  compadd -- $(mortise --words $words[2] 2>/dev/null)
elif [[ $words[CURRENT-1] == new ]]; then
  compadd tool retriever strategy policy agent
else
  _files
fi
