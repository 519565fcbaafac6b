<?xml version="1.0" encoding="UTF-8"?>
<corpus source="invented">
<document id="d0">
<sentence id="s0" text="Kvr1 binds Tolm2 in the nucleus.">
  <entity id="s0.e0" charOffset="0-4" text="Kvr1" type="protein"/>
  <entity id="s0.e1" charOffset="11-16" text="Tolm2" type="protein"/>
  <interaction e1="s0.e0" e2="s0.e1" type="PPI"/>
</sentence>
<sentence id="s1" text="Pexa4 interacts with Drn3 but not with Sul9.">
  <entity id="s1.e0" charOffset="0-5" text="Pexa4" type="protein"/>
  <entity id="s1.e1" charOffset="21-25" text="Drn3" type="protein"/>
  <entity id="s1.e2" charOffset="39-43" text="Sul9" type="protein"/>
  <interaction e1="s1.e0" e2="s1.e1" type="PPI"/>
</sentence>
<sentence id="s2" text="Levels of Kvr1 and Drn3 were measured by ELISA.">
  <entity id="s2.e0" charOffset="10-14" text="Kvr1" type="protein"/>
  <entity id="s2.e1" charOffset="19-23" text="Drn3" type="protein"/>
</sentence>
<sentence id="s3" text="The binding of Tolm2 to Sul9 requires calcium.">
  <entity id="s3.e0" charOffset="15-20" text="Tolm2" type="protein"/>
  <entity id="s3.e1" charOffset="24-28" text="Sul9" type="protein"/>
  <interaction e1="s3.e0" e2="s3.e1" type="PPI"/>
</sentence>
<sentence id="s4" text="Brix7 phosphorylates Pexa4, whereas Kvr1 is degraded.">
  <entity id="s4.e0" charOffset="0-5" text="Brix7" type="protein"/>
  <entity id="s4.e1" charOffset="21-26" text="Pexa4" type="protein"/>
  <entity id="s4.e2" charOffset="36-40" text="Kvr1" type="protein"/>
  <interaction e1="s4.e0" e2="s4.e1" type="PPI"/>
</sentence>
<sentence id="s5" text="Cells lacking Sul9 still expressed Brix7.">
  <entity id="s5.e0" charOffset="14-18" text="Sul9" type="protein"/>
  <entity id="s5.e1" charOffset="35-40" text="Brix7" type="protein"/>
</sentence>
<sentence id="s6" text="Drn3 forms a complex with Nam5 and Kvr1.">
  <entity id="s6.e0" charOffset="0-4" text="Drn3" type="protein"/>
  <entity id="s6.e1" charOffset="26-30" text="Nam5" type="protein"/>
  <entity id="s6.e2" charOffset="35-39" text="Kvr1" type="protein"/>
  <interaction e1="s6.e0" e2="s6.e1" type="PPI"/>
  <interaction e1="s6.e0" e2="s6.e2" type="PPI"/>
</sentence>
<sentence id="s7" text="We cloned Nam5, Tolm2 and Pexa4 from mouse liver.">
  <entity id="s7.e0" charOffset="10-14" text="Nam5" type="protein"/>
  <entity id="s7.e1" charOffset="16-21" text="Tolm2" type="protein"/>
  <entity id="s7.e2" charOffset="26-31" text="Pexa4" type="protein"/>
</sentence>
<sentence id="s8" text="The interaction between Brix7 and Nam5 is weak.">
  <entity id="s8.e0" charOffset="24-29" text="Brix7" type="protein"/>
  <entity id="s8.e1" charOffset="34-38" text="Nam5" type="protein"/>
  <interaction e1="s8.e0" e2="s8.e1" type="PPI"/>
</sentence>
<sentence id="s9" text="Sul9 was purified before Kvr1 was added.">
  <entity id="s9.e0" charOffset="0-4" text="Sul9" type="protein"/>
  <entity id="s9.e1" charOffset="25-29" text="Kvr1" type="protein"/>
</sentence>
<sentence id="s10" text="Nam5 binds directly to Pexa4.">
  <entity id="s10.e0" charOffset="0-4" text="Nam5" type="protein"/>
  <entity id="s10.e1" charOffset="23-28" text="Pexa4" type="protein"/>
  <interaction e1="s10.e0" e2="s10.e1" type="PPI"/>
</sentence>
<sentence id="s11" text="Antibodies against Drn3 or Tolm2 had no effect.">
  <entity id="s11.e0" charOffset="19-23" text="Drn3" type="protein"/>
  <entity id="s11.e1" charOffset="27-32" text="Tolm2" type="protein"/>
</sentence>
<sentence id="s12" text="Tolm2 associates with Brix7 during mitosis.">
  <entity id="s12.e0" charOffset="0-5" text="Tolm2" type="protein"/>
  <entity id="s12.e1" charOffset="22-27" text="Brix7" type="protein"/>
  <interaction e1="s12.e0" e2="s12.e1" type="PPI"/>
</sentence>
<sentence id="s13" text="Pexa4 is larger than Nam5.">
  <entity id="s13.e0" charOffset="0-5" text="Pexa4" type="protein"/>
  <entity id="s13.e1" charOffset="21-25" text="Nam5" type="protein"/>
</sentence>
</document>
</corpus>
