<View visibleWhen="region-selected" className="assertion">
  <Choices name="assertion" toName="text" perRegion="true" choice="single-radio" showInline="true">
    <Choice value="Present" hotkey="q"/>
    <Choice value="Absent" hotkey="w"/>
    <Choice value="Possible" hotkey="e"/>
    <Choice value="Family" hotkey="f"/>
  </Choices>
</View>
<Style>
  /* A tag says what was suggested. The editor gives a style sheet no way to see a change of answer. */
$tags  .htx-highlight::before { content: var(--tag); margin-right: 3px; padding: 0 4px; border-radius: 4px; font-size: 11px;
    font-weight: 600; vertical-align: 2px; color: var(--color-neutral-background); background: var(--color-neutral-content) }
  .assertion { position: sticky; top: 0 }
</Style>
