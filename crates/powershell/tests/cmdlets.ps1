# Writes the aliases and parameters of PowerShell's own cmdlets, one cmdlet a line.
foreach ($cmdlet in Get-Command -Module Microsoft.PowerShell.* -CommandType Cmdlet, Function) {
    $cmdlet = Get-Command $cmdlet.Name
    $parameters = foreach ($parameter in $cmdlet.Parameters.Values) {
        foreach ($name in @($parameter.Aliases) + $parameter.Name) {
            [ordered] @{ typed = $name; name = $parameter.Name; takes_value = -not $parameter.SwitchParameter }
        }
    }
    $aliases = Get-Alias -Definition $cmdlet.Name -ErrorAction Ignore | ForEach-Object Name
    [ordered] @{ name = $cmdlet.Name; aliases = @($aliases); parameters = @($parameters) } | ConvertTo-Json -Compress -Depth 4
}
