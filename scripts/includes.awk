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

    within["store"] = ""
    within["lock"] = "store"
    within["objects"] = "store"
    within["render"] = "store objects"
    within["diff"] = "store objects render"
    within["recovery"] = "store objects"
    within["plan"] = "store objects"
    within["check"] = within["execute"] = "store objects plan"
    within["preview"] = "store objects plan check"
    within["saved"] = "store objects plan check preview"
    within["operation"] = "store lock objects render recovery plan check preview saved execute"
}

function lists(words, word) {
    return index(" " words " ", " " word " ")
}

/^# *include *"/ {
    split(FILENAME, from, "/")
    split($0, quoted, "\"")
    split(quoted[2], to, "/")
    folder = from[2]
    allowed = folder in may && lists(folder " " may[folder], to[1])
    if (folder == "release" && to[1] == "release") {
        folder = "release/" from[3]
        allowed = from[3] in within && lists(from[3] " " within[from[3]], to[2])
    }
    if (!allowed) {
        print FILENAME ":" FNR ": " folder "/ may not include " quoted[2]
        failed = 1
    }
}

END { exit failed }
