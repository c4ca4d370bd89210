"""What people say to a coding agent whatever the work is, in languages other than English.

Each list covers the same ground: greetings, please, thanks and sorry; can, could and would; look, check, help, tell,
try, fix and go on; again, now, quickly and a moment; yes, good and done; and a problem, an error and working. Lists of
stop words have few of these. A list in the Latin script opens with the language's commonest words, by which a short
request is told from English. A `*` stands for an ending of up to four letters.
"""

SPACED = {
    "ar": """
        مرحبا اهلا السلام عليكم صباح الخير فضلك رجاء الرجاء ارجو* سمحت شكرا جزيلا اشكرك اسف عذرا ممكن يمكن* بامكانك
        تستطيع انظر تنظر نظرة تلقي القاء تحقق* تتحقق التحقق تفحص افحص راجع تراجع ساعد* تساعد* مساعد* المساعدة اخبرني
        اشرح تشرح حاول جرب اصلح تصلح تابع استمر اكمل واصل المتابعة مرة اخرى مجددا الان بسرعة لحظة نعم حسنا جيد ممتاز
        رائع تمام جدا مشكلة المشكلة خطا الخطا يعمل تعمل العمل لماذا سبب معرفة لي
    """,
    "cs": """
        je není se na že ale co jak
        ahoj dobrý den prosím* děkuj* díky dík promiň* můžeš můžete mohl* podív* zkontrol* ověř* pomoz* pomoc*
        pomůž* řekni vysvětl* zkus* oprav* pokrač* znovu ještě jednou teď rychle chvíl* ano dobře skvěl* výborn*
        hotovo moc problém* chyb* funguj* nefunguj* proč
    """,
    "da": """
        er ikke det og en et med på hvad
        hej venligst tak mange undskyld kan kunne vil se kig* tjek* hjælp* fortæl* forklar* prøv* ret fortsæt* igen
        gang nu hurtigt lige ja godt fint perfekt færdig problem* fejl* virker hvorfor
    """,
    "de": """
        der die das ist sind nicht und ein eine mit dem den wie
        hallo guten morgen bitte danke* dank vielen entschuldig* kannst könntest könnten würdest nachseh* nachschau*
        schau* anschau* anseh* sieh guck* prüf* überprüf* hilf* helfen sag* erklär* versuch* probier* beheb* mach
        mache machen weiter* fortfahr* nochmal* einmal erneut jetzt kurz schnell eben moment ja gut super prima
        perfekt klasse passt fertig gern* nett lieb problem* fehler funktionier* klappt aus sieht warum wieso
    """,
    "el": """
        γεια καλημέρα παρακαλ* ευχαριστ* συγγνώμη μπορ* κοίτα* ξανακοίτα* δες δεις ρίξ* ματιά έλεγξ* ελέγξ* βοήθ*
        πες εξήγησ* δοκίμασ* διόρθωσ* συνέχισ* ξανά πάλι άλλη φορά ακόμα τώρα γρήγορα λίγο ναι εντάξει καλά ωραία
        τέλεια πολύ πρόβλημα σφάλμα δουλεύει λειτουργεί γιατί μου σου
    """,
    "es": """
        el la los las es está que un una con por
        hola buenos buenas días favor porfa gracias muchas perdón disculp* puedes podrías podría mira* revis* echa*
        vistazo comprueb* comprob* ayud* dime decirme explic* intenta* prueba arregl* corrig* continú* sigue*
        adelante otra vez nuevo ahora rápid* momento sí vale bien genial perfecto listo amable problema* error*
        funciona* qué
    """,
    "fa": """
        سلام لطفا ممنون* مرسی متشکر* تشکر ببخشید میشه میتونی میتوانی* توانی* ممکن نگاه* ببین* بررسی چک کمک بگو توضیح
        امتحان درست ادامه بده بدهید کن کنی کنید دوباره دیگر بار الان سریع لحظه بله باشه خوب عالی خیلی مشکل خطا کار
        چرا
    """,
    "fi": """
        ei ja se että mikä miten tämä
        hei moi terve kiitos kiitti kiitoksia paljon anteeksi ole hyvä* ystävällise* ystävällinen voisit* voitko
        voitteko viitsi* katso* vilkais* tarkist* auta autta* avu* kerro kertoa selit* yritä kokeil* korja* jatka*
        uudelleen uudestaan vielä kerran nyt nopeasti hetki kyllä joo selvä hieno* loistava* valmis ongelm* virhe*
        toimi toimii miksi
    """,
    "fr": """
        le la les est pas et un une des que dans
        bonjour salut plaît stp svp merci beaucoup pardon désolé* peux* pourrais* pourriez* pouvez* veuillez regard*
        jeter coup œil vérifi* aide* dis dites dire expliqu* essai* essay* corrig* continu* poursui* encore nouveau
        fois maintenant vite rapidement instant oui accord bien super parfait génial problème* erreur* marche
        fonctionne* pourquoi
    """,
    "he": """
        שלום היי בבקשה אנא תודה רבה סליחה תוכל* אפשר תסתכל* להסתכל תבדוק תבדקי לבדוק בדוק תעזור לעזור עזרה העזרה
        תגיד תסביר להסביר תנסה נסה תתקן לתקן תמשיך המשך להמשיך שוב עוד פעם עכשיו מהר רגע כן בסדר טוב מעולה מצוין
        נראה בעיה הבעיה שגיאה עובד
    """,
    "hi": """
        नमस्ते कृपया कृपा धन्यवाद शुक्रिया माफ़* सकते सकती सकें* देख* जाँच* जांच* चेक मदद बता* समझा* कोशिश ठीक जारी आगे
        बढ़* रखें रखो करो कीजिए करके दोबारा फिर बार अब जल्दी ज़रा हाँ अच्छा बढ़िया समस्या गलती त्रुटि काम क्यों क्या रहा रही
        मेरी मुझे
    """,
    "hu": """
        az nem és egy van hogy ez
        szia helló kérlek kérem légy szíves köszön* köszi bocs* tudnád tudnál tudsz néz* megnéz* ellenőriz* segít*
        mondd magyaráz* próbál* javít* folytas* újra megint egyszer most gyorsan igen rendben jó szuper tökéletes
        szépen probléma hiba működik miért
    """,
    "id": """
        yang dan ini itu tidak di ada
        halo tolong mohon silakan terima kasih makasih maaf bisa* dapatkah lihat melihat cek periksa memeriksa
        bantu* membantu jelaskan coba perbaiki lanjut* lagi sekali sekarang cepat sebentar ya oke baik bagus mantap
        selesai banyak masalah kesalahan berfungsi kenapa mengapa
    """,
    "it": """
        il la è non che un una di con
        ciao buongiorno favore piacere cortesia grazie mille scus* puoi potresti potrebbe guarda* dare dai occhiata
        controlla controllare ricontroll* verific* aiut* dimmi spieg* prova* riprova* correggi sistemare continu*
        procedi avanti ancora nuovo volta adesso veloce* attimo sì bene ottimo perfetto fatto problem* error*
        funziona* perché
    """,
    "ko": """
        안녕* 제발 부탁* 감사* 고마* 고맙* 죄송* 미안* 수고* 주세요 주실* 주시* 줄래* 줘* 있나요 있을까요 봐* 살펴*
        확인* 도와* 도움* 알려* 설명* 시도* 고쳐* 계속* 진행* 해줘* 해주* 다시 한번* 한 번* 더 좀 지금 빨리 잠깐*
        혹시 네 좋아* 좋습* 좋네* 완벽* 때문* 정말 문제* 오류* 작동* 왜
    """,
    "nl": """
        de het een niet en van dat wat
        hallo hoi alsjeblieft alstublieft graag bedankt dank* hartelijk sorry kun kunt zou wil kijk* nakijk* bekijk*
        controle* help* hulp vertel* uitleg* probe* herstel* ga verder doorgaan opnieuw nog keer eens nu snel even
        ja goed prima mooi perfect klaar probleem fout* werkt waarom
    """,
    "no": """
        er ikke det og en et med på hva
        hei vennligst snill takk tusen beklager kan kunne vil se sjekk* hjelp* fortell* forklar* prøv* fiks*
        fortsett* igjen gang nå raskt ja bra fint flott perfekt ferdig problem* feil* virker fungerer hvorfor
    """,
    "pl": """
        nie jest się na że co jak czy
        cześć dzień dobry proszę prosz* dziękuj* dzięki przepraszam możesz mógłbyś mogłabyś spójrz* spojrz* zobacz*
        zerkn* sprawd* pomóż pomóc pomoc* powiedz* wyjaśn* spróbuj* napraw* popraw* kontynu* dalej ponownie znowu
        jeszcze raz teraz szybko chwil* tak dobrze świetn* super gotowe problem* błąd błęd* działa dlaczego
    """,
    "pt": """
        os não é está que um uma com
        olá oi bom dia favor gentileza obrigad* valeu muito desculp* pode* poderia consegue olha* olhe veja ver dar
        verifi* confer* confir* ajud* diga expli* tenta tente tentar corri* consert* continu* prossig* siga
        novamente novo outra vez agora rápid* momento sim certo ótimo perfeito beleza pronto problema* erro*
        funciona* porque
    """,
    "ro": """
        este nu și un cu ce pe
        salut bună rog mulțum* mersi scuze poți putea uită* uiți verific* ajut* spune* explic* încearcă repar*
        continu* nou iar încă dată acum repede da bine super perfect gata problem* eroare funcționează
    """,
    "ru": """
        привет здравствуй* добрый пожалуйста будь добр* спасибо благодар* большое извини* прости* можешь можете мог
        могли посмотр* глян* взглян* провер* перепровер* помог* помоч* помощ* скажи* подскаж* объясн* попроб*
        исправ* почини* продолж* дальше давай* снова опять ещё раз сейчас быстро минут* да ладно хорошо отлично
        супер готово проблем* ошибк* работает почему
    """,
    "sv": """
        är inte det och en ett med på vad
        hej snälla vänligen tack mycket förlåt ursäkta kan kunna skulle titta* kolla* kontrollera* hjälp* berätta
        förklara försök* prova fixa fortsätt* igen gång nu snabbt ja bra toppen perfekt klart problem* fel felet
        fungerar funkar varför
    """,
    "tr": """
        bir bu ve değil için ile ne
        merhaba selam lütfen rica teşekkür* sağol* sağ ol ederim özür pardon misin* mısın* musun* müsün* bak bakar
        bakabil* bakın göz atar kontrol incele* eder edebil* et edin yardım* söyle* açıkla* dene dener düzelt* devam
        tekrar yeniden kez kere daha şimdi hızlıca hemen evet tamam iyi güzel harika mükemmel çok sorun* hata*
        çalışıyor çalışmıyor neden niye olduğun*
    """,
    "uk": """
        привіт вітаю добрий будь ласка прошу дяку* спасибі щиро вибач* перепрошую можеш можете міг могли подив*
        глян* поглян* перевір* допомо* скажи* підкаж* поясн* спроб* виправ* продовж* далі знову ще раз зараз швидко
        хвилин* так гаразд добре чудово дуже готово проблем* помилк* працює чому мені не на це
    """,
    "vi": """
        xin chào vui lòng làm ơn cảm cám lỗi bạn có thể xem kiểm tra giúp giùm hãy nói giải thích thử sửa tiếp tục
        lại lần nữa bây giờ nhanh chút vâng được tốt tuyệt rất nhiều vấn đề tại sao không nhé
    """,
}

UNSPACED = {
    "ja": """
        お願い 願い 下さ 頂け 有難 感謝 失礼 申し訳 確認 調べ 見て 見直 教え 説明 手伝 助か 試し 直し 修正 続け 続き
        進め 一度 再度 少し 大丈夫 了解 完璧 問題 エラー 動か 動き 理由 何故 本当
    """,
    "th": """
        สวัสดี กรุณา โปรด รบกวน ขอบคุณ ขอโทษ ช่วย หน่อย ได้ไหม ได้มั้ย ครับ ค่ะ คะ ตรวจสอบ เช็ค ดู บอก อธิบาย ลอง แก้ไข ทำต่อ
        ต่อไป อีกครั้ง อีกที ตอนนี้ โอเค เยี่ยม มาก ปัญหา ทำไม ให้
    """,
    "zh": """
        你好 您好 请问 请 請 麻烦 麻煩 拜托 谢谢 謝謝 感谢 感謝 多谢 辛苦 抱歉 不好意思 能不能 可以 能否 看看 看一下
        检查 檢查 确认 確認 帮忙 帮助 帮 幫 告诉 解释 试试 修复 继续 繼續 再 一下 一次 一遍 现在 好的 很好 不错 太好
        完美 非常 问题 問題 错误 錯誤 为什么 為什麼 怎么 你 您 我 吗 嗎 吧 呢 了 的 是
    """,
}
"""These are looked for anywhere in a run of characters."""
