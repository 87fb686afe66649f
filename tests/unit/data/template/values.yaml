name: web
count: 3
ratio: 0.5
big: 10000000
enabled: true
nothing: null
ports: [80, 443]
mixed: [a, 1, null, true, {b: c}]
image: {repository: nginx, tag: "1.25", pull: {policy: Always}}
