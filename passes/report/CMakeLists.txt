target_sources(warpfence PRIVATE
  excerpt.c folder.c html.c json.c picture.c remarks.c report.c sarif.c style.c text.c)
target_sources(warpfence PRIVATE findings.c listing.c sentences.c)
