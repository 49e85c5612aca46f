<Relations>
  $types
</Relations>
