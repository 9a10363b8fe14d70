# Turns help text into roff. A line "@ WORD" starts the help of a command, which leaves out what the program's has said.

function escaped(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  gsub(/'/, "\\(aq", text)
  return "\\&" text
}

# A heading waits for the first line under it.
function emit(request, text) {
  if (heading != "") print (command == "" ? ".SH " toupper(heading) : ".PP\n.I " heading)
  if (request != ".PP" || heading == "" || command != "") print request
  heading = ""
  print text
}

BEGIN {
  purpose["perf-analyze"] = "report on a profiled run"
  purpose["perfint"] = "profile a job, and check what this machine can measure"
  purpose["perfint-pack"] = "turn journals into HDF5 traces"
  purpose["perfint-pheno"] = "model a loop from hardware counters"
  purpose["perfint-sampler"] = "time BLAS and LAPACK calls from a script"
  printf ".TH %s 1 \"\" \"%s\" \"perfint manual\"\n.nh\n.ad l\n", toupper(program), version
  printf ".SH NAME\n%s \\- %s\n", program, purpose[program]
  heading = "Description"
}

/^@ / {
  command = $2
  heading = ""
  print ".SS " program " " command
  next
}

/^$/ { starts_paragraph = 1; next }

# Such as "Options:", or "Reports (the default is summary):".
/^[A-Z].*:$/ && starts_paragraph {
  heading = substr($0, 1, length($0) - 1)
  if (match(heading, / \(.*\)$/)) {
    remark = substr(heading, RSTART + 1)
    heading = substr(heading, 1, RSTART - 1)
    emit(".PP", escaped(remark))
  }
  next
}

command == "" { said[$0] = 1 }
command != "" && $0 in said { next }

/^ / {
  is_continued = /^      / && !/^ *-/
  sub(/^ +/, "")
  sub(/[{]false[}]/, "")
  if (is_continued) print escaped($0)
  else if (match($0, /  +/)) emit(".TP", "\\fB" escaped(substr($0, 1, RSTART - 1)) "\\fR\n" escaped(substr($0, RSTART + RLENGTH)))
  else if (/^-/) emit(".TP", "\\fB" escaped($0) "\\fR")  # a long option, whose text is on the next line
  else emit(".IP", escaped($0))
  starts_paragraph = 1
  next
}

{
  if (starts_paragraph || heading != "" || /^(Usage|Exit status):/) emit(".PP", escaped($0))
  else print (/^[A-Z]/ ? ".br\n" : "") escaped($0)
  starts_paragraph = /^Usage:/
}

END {
  print ".SH SEE ALSO"
  count = split("perfint perf-analyze perfint-pack perfint-pheno perfint-sampler", programs, " ")
  for (i = 1; i <= count; i++) if (programs[i] != program) print ".BR " programs[i] " (1),"
  print "and the manual in\n.IR share/doc/perfint ."
}
