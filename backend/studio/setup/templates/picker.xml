<View visibleWhen="region-selected" className="picker">
  <TextArea name="find" toName=$text perRegion="true" smartOnly="true"
            placeholder="Concept: type a name, an id or a number from the list, then press Enter"/>
  <TextArea name="matches" toName=$text perRegion="true" smart="false" maxSubmissions="0"/>
</View>
<Style>
$colours  .htx-highlight.__active { --ink: .8 }
  .picker { position: sticky; bottom: 0; max-width: 66em; margin-top: 12px; padding: 8px 12px;
    background: var(--color-neutral-surface); border: 1px solid var(--color-neutral-border); border-radius: 8px }
  .picker .lsf-text-area * { margin: 0 !important }
  .picker [name^=matches] { padding: 4px 8px 0; min-height: 0; border: 0; background: none }
  .picker .lsf-text-area:has(input) .lsf-row { font-style: italic; opacity: .6 }
</Style>
