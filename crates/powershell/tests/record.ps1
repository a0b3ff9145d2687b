# Writes what PowerShell's own parser finds in each script. Nothing in them is run.
# Each line of the input is one script, with `⏎` for a line break.
using namespace System.Management.Automation.Language
param([Parameter(Mandatory)] [string] $Scripts)

function Get-Words([Ast] $Element) {
    if ($Element -is [CommandParameterAst]) { return "-$($Element.ParameterName)" }
    if ($Element -is [StringConstantExpressionAst]) { return $Element.Value }
    if ($Element -is [ConstantExpressionAst]) { return $Element.Extent.Text }
    if ($Element -is [ArrayLiteralAst]) { return $Element.Elements | ForEach-Object { Get-Words $_ } }
    '…'
}

foreach ($line in Get-Content -LiteralPath $Scripts) {
    [ParseError[]] $errors = $null
    $tree = [Parser]::ParseInput($line.Replace('⏎', "`n"), [ref] $null, [ref] $errors)
    $commands = @(foreach ($command in $tree.FindAll({ $args[0] -is [CommandAst] }, $true)) {
        , @($command.CommandElements | ForEach-Object { Get-Words $_ })
    })
    if ($errors) { $commands = $null }
    [ordered] @{ text = $line; commands = $commands } | ConvertTo-Json -Compress -Depth 4
}
