# Checks that includes point one way: each folder of src/ may include itself and those listed for it.
BEGIN {
    may["base"] = ""
    may["value"] = "base"
    may["template"] = "base value"
    may["chart"] = "base value template"
    may["http"] = "base"
    may["kube"] = "base value http"
    may["ready"] = "base value"
    may["source"] = "base value chart http"
    may["release"] = "base value template chart http kube ready source"
    may["cli"] = may["release"] " release"
}

/^# *include *"/ {
    split(FILENAME, from, "/")
    split($0, quoted, "\"")
    split(quoted[2], to, "/")
    if (!(from[2] in may) || !index(" " from[2] " " may[from[2]] " ", " " to[1] " ")) {
        print FILENAME ":" FNR ": " from[2] "/ may not include " quoted[2]
        failed = 1
    }
}

END { exit failed }
