# Checks that includes point one way. A folder of src/ may include itself and the folders listed for it, and so may its
# subfolders. Those of release/ are listed too, each with the ones that it may include besides.
BEGIN {
    may["base"] = ""
    may["gocompat"] = "base"
    may["value"] = "base gocompat"
    data = "base gocompat value"
    may["template"] = data
    may["chart"] = data " template"
    may["secrets"] = data
    may["http"] = "base gocompat"
    may["kube"] = data " secrets http"
    may["ready"] = data " secrets"
    may["events"] = data " kube ready"
    may["wait"] = data " secrets http kube ready events"
    may["plugin"] = data
    may["source"] = data " chart http plugin"
    may["scaffold"] = data " chart source"
    may["release"] = data " template chart secrets http kube ready events wait"
    may["cli"] = may["release"] " plugin source scaffold release"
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
