"""Prints short scripts put together at random from PowerShell's tricky pieces, for record.ps1."""
import random

PIECES: list[str] = """git a b.c 1 7z 2> > >> *> 2>&1 -f -a:b -a. -- --x= –f ./x .. . & && || | ; , ( ) (a) { } {a} $( $(a) @( @{ @a
$a $a. $a: ${a} $env:a [ ] [a] :: ' '' 'a' " "" "a" "$a" “ ” ‘ ` `n # <# #> = + - ! ? : % * \\ / ⏎ if else foreach in
function param return try catch @' '@ @" "@ -not -eq""".split() + [" "] * 30

random.seed(1)
for _ in range(5_000):
    script: str = random.choice(["", "git ", "git "]) + "".join(random.choices(PIECES, k=random.randint(1, 7)))
    # PowerShell keeps what follows `--%` as one text, where sayso cuts it into words.
    print(script.replace("--%", "-- %"))
